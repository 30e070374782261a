"""The trusted core: the only code that can make a Theorem.

`scalar` has the normal form of numbers. Each other subpackage is a subject that adds rules to it, and `normaliser` puts
them together. `theorem` checks certificates against the normal form.
"""
