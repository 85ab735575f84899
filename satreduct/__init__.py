"""All minimal reducts of a table, exactly."""
