"""Says how the answers were found in each model's responses."""

from reportgen.render.view import View
from reportgen.results.records import AnswersRead
from reportgen.words.text import short


def describe_answers_read(view: View) -> list[str]:
    """Give a sentence for each model that has responses."""
    return [_sentence(view, facts.name, facts.answers) for facts in view.results.model_facts if facts.answers]


def _sentence(view: View, model: str, answers: AnswersRead) -> str:
    say = view.say
    read = sum(answers.by_rule.values())
    rules = say.series(say(f"answers_read.{rule}", count=count) for rule, count in answers.by_rule.items())
    key = "some" if answers.unread else "all"
    if not read:
        key = "none"
    total = read + answers.unread
    return say(f"answers_read.{key}", model=short(model), read=read, total=total, rules=rules, unread=answers.unread)
