"""From syntax trees to terms ("lowering"). A `Vocabulary` says what each symbol means."""
