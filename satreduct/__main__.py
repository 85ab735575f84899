from satreduct.cli.main import main

main()
