"""What a run found, as plain records that are exactly `metrics.json`."""
