"""The data as the model will meet it: at another prevalence, and at a threshold that was chosen on other rows."""
