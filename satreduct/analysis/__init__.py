"""What researchers do with reducts: verify, summarise, compare."""
