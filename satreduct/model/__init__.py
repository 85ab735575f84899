"""Tables, coverings and systems: neighbourhoods on coded arrays."""
