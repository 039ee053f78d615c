"""What a reader should know besides the numbers. Each finding is declared once, as `finding.py` explains.

of_files, of_columns, of_cells   how the input was read
of_tokens                        how tokens were gathered into sentences
of_predictions                   the classes, the scores and the thresholds
of_study                         folds, seeds, splits and pairing
of_models                        how the models perform
of_uncertainty                   how far the intervals can be trusted
of_changes                       the earlier report, and what moved since
"""
