"""Files and arrays become a `Dataset`: containers → table → layout → rows → classes → batches."""
