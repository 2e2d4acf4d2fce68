"""Finding each entity's best parents. Arrays in, arrays out."""
