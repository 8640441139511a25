"""What all commands share: how they get their options from `radnest.options`, and how they speak."""

import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from radnest.options import UserOption

Command = Callable[..., None]


def with_options(*offered: UserOption) -> Callable[[Command], Command]:
    """Give a command these options, in the order in which `--help` lists them.

    The command's own positional parameters stay its arguments. Each option's value is passed to it as a
    keyword argument with the option's name. The command names those that it uses itself, and may collect
    the others with `**`.

    Typer learns what a command takes from its signature, so this writes the options into that signature.
    """

    def add_options(command: Any) -> Command:
        parameters = []
        for parameter in inspect.signature(command).parameters.values():
            if parameter.kind is inspect.Parameter.POSITIONAL_OR_KEYWORD:
                parameters.append(parameter)
        for option in offered:
            parameters.append(_as_parameter(option))
        command.__signature__ = inspect.Signature(parameters)
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return add_options


def _as_parameter(option: UserOption) -> inspect.Parameter:
    """Give the parameter that one would write by hand for Typer.

    For the option `seed`, that is ``seed: Annotated[int, typer.Option("--seed", ...)] = None``.
    """
    value_type: Any = option.value_type
    help_text = option.help
    if option.repeatable:
        value_type = list[value_type]
        help_text += " Repeatable."

    default = option.default
    if option.required:
        default = inspect.Parameter.empty
    elif option.value_type is bool:
        default = False

    flag = option.flag or "--" + option.name.replace("_", "-")
    details = typer.Option(
        flag, help=help_text, metavar=option.metavar or None, min=option.minimum, max=option.maximum
    )
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[value_type, details],
    )


def say(*lines: str) -> None:
    """Write lines to standard error, which leaves standard output to the results."""
    print(*lines, sep="\n", file=sys.stderr)
