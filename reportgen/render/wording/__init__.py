"""Results in words: the verdict, the findings and the other sentences that several outputs share."""
