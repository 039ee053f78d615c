"""Gives every column of a table a role, or lists it as unused.

    detect.py            the way in
    truth_file.py        joins the truth from another file
    lists_in_cells.py    unpacks lists that are no sets of labels; label_sets.py tells those that are
    example_table.py     a table with a row for each example, step by step
    outputs.py           its truth, predictions and scores, each found by a list of rules:
                         truth.py, predictions.py and score_rules.py
    responses.py         predictions that are a language model's text
    entities.py          a truth and predictions that mark entities; entity_cells.py tells such cells
    entity_fields.py     whether those columns hold tags or spans, and how their spans end
    raters.py            the raters' columns
    groups/              its models, folds, data sets, seeds, splits, ids, counts and weights
    tokens/              a table with a token in each row, which first becomes one of sentences
    coded_labels.py      names for numbered classes, from a `correct` column
    sparse_scores.py     scores of which each row lists only some
    counts/              confusion matrices, and rows of TP, FP, FN and TN
    leftovers.py         the columns that no role took; features.py picks those to search for weak spots
    sample.py            what the rules know of each column
    model_columns.py     the result

To recognise another layout, write a rule and put it in its file's `_RULES`. The first rule that finds something wins,
so a rule's place in the list matters. To recognise another name, add it to `read/vocabulary.py`.
"""
