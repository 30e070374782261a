"""From files to documents: the maths and prose of notes, each with its place."""
