"""The commands put together, with their help.

Nothing here imports NumPy, Numba or Polars until a command runs, so that `--help` is quick.
"""

from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from reducta import __version__
from reducta.cli import options, research, school, tools
from reducta.cli.running import guarded, supervised
from reducta.cli.screen import Screen, language
from reducta.errors import ReductaError
from reducta.messages import Language, catalogue


class _Job(TyperCommand):
    """A command that may take long, and so shows progress and can be stopped."""

    def invoke(self, ctx: Any) -> Any:
        invoke = super().invoke
        try:
            supervised(lambda: invoke(ctx), ctx.obj)
        except ReductaError as error:
            if not ctx.params.get("anonymize"):
                raise
            from reducta.views.anonymous import without_students

            raise ReductaError(without_students(error.message)) from None


app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
for _job in (school.rules, school.predict, school.update, school.groups):
    app.command(cls=_Job)(_job)
app.command()(tools.serve)
app.command()(tools.examples)
for _work in (research.concepts, research.implications, research.reducts, research.convert):
    app.command(cls=_Job)(_work)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"reducta {__version__}")
        raise typer.Exit


@app.callback()
def reducta(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True)
    ] = False,
    lang: options.Lang = None,
) -> None:
    pass


def commands(lang: Language) -> TyperGroup:
    """The commands with their help, which messages/help.toml has under their own names.

    An option's entry is `command_option` where its meaning differs between commands.
    """
    entries = catalogue("help")
    group = typer.main.get_group(app)
    group.params += typer.main.get_install_completion_arguments()
    for name, command in {"reducta": group, **group.commands}.items():
        command.help = entries[name][lang]
        command.short_help = command.help.partition("\n")[0]
        for parameter in command.params:
            entry = entries.get(f"{name}_{parameter.name}") or entries[f"option_{parameter.name}"]
            parameter.help = entry[lang]  # type: ignore[attr-defined]
    return group


def run(arguments: Sequence[str]) -> None:
    screen = Screen(language(arguments))
    with guarded(screen):
        commands(screen.lang).main(arguments, "reducta", obj=screen)
