"""Finds the class that a language model's response commits to. Unread is better than misread.

    reader.py         the way in: drops thinking blocks, and tries the rules in their order
    whole_text.py     `**Spam.**`
    json_field.py     `{"label": "spam"}`
    statement.py      `The answer is (B).`
    leading.py        `B) Paris`
    own_pattern.py    --extract, which replaces those four
    class_names.py    how a text may write a class
    commitment.py     whether the words after a class leave it standing

Every step is a Polars string expression, so the time is linear in the text. Word boundaries are ASCII ones, since
Unicode's would put Chinese text on a far slower engine.
"""
