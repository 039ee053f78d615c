"""Says how the answers were found in each model's responses."""

from reportgen.render.view import View
from reportgen.results.records import AnswersRead
from reportgen.words import numbers


def describe_answers_read(view: View) -> list[str]:
    """Give a sentence for each model that has responses."""
    return [_sentence(view, facts.name, facts.answers) for facts in view.results.model_facts if facts.answers]


def _sentence(view: View, model: str, answers: AnswersRead) -> str:
    """Count a model's responses that were read, by each rule, and those that were not."""
    say = view.say
    read = sum(answers.by_rule.values())
    by_rule = [say(f"answers_read.{rule}", count=numbers.amount(count)) for rule, count in answers.by_rule.items()]
    key = "some" if answers.unread else "all"
    if not read:
        key = "none"
    return say(
        f"answers_read.{key}",
        model=view.short(model),
        total=numbers.amount(read + answers.unread),
        read=numbers.amount(read),
        rules=say.series(by_rule),
        unread=numbers.amount(answers.unread),
    )
