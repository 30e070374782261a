"""Give each relation sign its role, such as claim or definition, and record the facts that it states."""

from derivations.notes.extraction.roles.reader import RoleReader

__all__ = ["RoleReader"]
