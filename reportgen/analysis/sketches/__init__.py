"""What a report keeps so that a later one can be paired with it, though no row is kept."""
