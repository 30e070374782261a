"""Find what the symbols of a step mean: by the text's definitions, the model in force, or convention."""
