"""What a person reads: the catalogue of sentences, the messages made from it, and numbers as text."""
