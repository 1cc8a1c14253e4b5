"""The commands for teachers and counsellors."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option

from reducta.cli import options as o
from reducta.cli.courses import rules_by_course
from reducta.cli.outputs import Outputs, ending, require_writable
from reducta.cli.running import working
from reducta.errors import ReductaError
from reducta.messages import Message

if TYPE_CHECKING:
    from reducta.school.findings import Explanation
    from reducta.school.model import Model
    from reducta.views.anonymous import Kind
    from reducta.views.export import Findings, Steps

_CODES = r"^(0\d+|\d{12,})$"  # ids that Excel misreads in a CSV file
_REPORT_LIMIT = 100  # the entries of a list in a report, without --all
_REPORT_STUDENTS = 5_000  # a report's ranked list, which can be searched, is longer


def rules(
    ctx: Context,
    gradebook: o.Gradebook,
    outcome: o.Outcome = None,
    fail: o.Fail = None,
    pass_mark: o.PassMark = None,
    out_of: o.OutOf = None,
    until: o.Until = None,
    order: o.Order = None,
    ignore: o.Ignore = None,
    use: o.Use = None,
    chapter: o.Chapter = None,
    assessment: o.Assessment = None,
    mark: o.Mark = None,
    attempts: o.Attempts = None,
    outcomes: o.Outcomes = None,
    by: o.By = None,
    scheduler: o.Scheduler = None,
    method: Literal["validated", "dla", "wzy"] = "validated",
    explain: o.Explain = False,
    save: Annotated[Path | None, Option(metavar="MODEL", readable=False)] = None,
    out: o.Out = None,
    json: o.Json = False,
    all: o.All = False,
    anonymize: o.Anonymize = False,
    id: o.Id = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    lang: o.Lang = None,
) -> None:
    from reducta.school.model import learn
    from reducta.views.export import ENDINGS

    outputs = Outputs(ctx.obj, [gradebook, *filter(None, [outcomes])])
    outputs.claim(out, ENDINGS)
    if by:
        rules_by_course(ctx, outputs, out, save)
        return
    outputs.claim(save)
    with working(scheduler):
        model = learn(gradebook, method=method, **o.reading(ctx))
    findings, steps = _shared(ctx, model.findings), _steps(ctx, model)
    if save:
        outputs.write(save, [model.to_bytes()])
    _write(ctx, outputs, out, findings, steps or _report_steps(out, model))
    _show(ctx, findings, steps)


def predict(
    ctx: Context,
    model: o.Model,
    gradebook: o.Gradebook,
    level: Annotated[float, Option(metavar="RISK")] = 0.5,
    match: o.Match = None,
    out_of: o.OutOf = None,
    until: o.Until = None,
    ignore: o.Ignore = None,
    chapter: o.Chapter = None,
    assessment: o.Assessment = None,
    mark: o.Mark = None,
    attempts: o.Attempts = None,
    out: o.Out = None,
    json: o.Json = False,
    all: o.All = False,
    anonymize: o.Anonymize = False,
    id: o.Id = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    lang: o.Lang = None,
) -> None:
    from reducta.school.model import load
    from reducta.views.export import ENDINGS

    outputs = Outputs(ctx.obj, [model, gradebook])
    outputs.claim(out, ENDINGS)
    forecast = load(model).forecast(gradebook, level=level, **o.reading(ctx))
    findings = _shared(ctx, forecast)
    _write(ctx, outputs, out, findings, limit=_REPORT_STUDENTS)
    if out and ending(out) == ".csv" and findings.students["id"].str.contains(_CODES).any():
        ctx.obj.note(Message("cli.csv_ids"))
    _show(ctx, findings)


def update(
    ctx: Context,
    model: o.Model,
    gradebook: o.Gradebook,
    match: o.Match = None,
    outcome: o.Outcome = None,
    fail: o.Fail = None,
    out_of: o.OutOf = None,
    ignore: o.Ignore = None,
    assessment: o.Assessment = None,
    mark: o.Mark = None,
    attempts: o.Attempts = None,
    outcomes: o.Outcomes = None,
    scheduler: o.Scheduler = None,
    out: o.Out = None,
    json: o.Json = False,
    all: o.All = False,
    anonymize: o.Anonymize = False,
    id: o.Id = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    lang: o.Lang = None,
) -> None:
    from reducta.school.model import load
    from reducta.views.export import ENDINGS

    outputs = Outputs(ctx.obj, [model, gradebook, *filter(None, [outcomes])])
    outputs.claim(out, ENDINGS)
    known = load(model)
    require_writable(model)
    with working(scheduler):
        updated = known.update(gradebook, **o.reading(ctx))
    findings = _shared(ctx, updated.findings)
    # The model is written last, as a batch that it has taken cannot be offered again.
    _write(ctx, outputs, out, findings, _report_steps(out, updated))
    outputs.write(model, [updated.to_bytes()])
    _show(ctx, findings)


def groups(
    ctx: Context,
    observations: Annotated[Path, Argument(metavar="SHEET", readable=False)],
    method: Literal["direct", "classes"] = "direct",
    team_size: Annotated[int | None, Option(metavar="N")] = None,
    handout: Annotated[Path | None, Option(metavar="FILE", readable=False)] = None,
    limit: o.Limit = None,
    threshold: o.Threshold = None,
    ignore: o.Ignore = None,
    use: o.Use = None,
    explain: o.Explain = False,
    out: o.Out = None,
    json: o.Json = False,
    all: o.All = False,
    anonymize: o.Anonymize = False,
    id: o.Id = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    lang: o.Lang = None,
) -> None:
    from reducta.school.counselling.groups import group
    from reducta.views import export

    if handout and team_size is None:
        raise ReductaError(Message("cli.handout_needs_teams"))
    outputs = Outputs(ctx.obj, [observations])
    outputs.claim(out, export.GROUP_ENDINGS)
    outputs.claim(handout, export.SHEET_ENDINGS)
    found = group(observations, method=method, team_size=team_size, limit=limit, **o.reading(ctx))
    findings = _shared(ctx, found)
    _write(ctx, outputs, out, findings, explain)
    if handout:
        outputs.write(handout, [export.handout(findings, ending(handout), ctx.obj.lang)])
    _show(ctx, findings, explain)


def _shared(ctx: Context, findings: "Kind") -> "Kind":
    from reducta.views.anonymous import anonymized

    return anonymized(findings, ctx.obj.lang) if ctx.params["anonymize"] else findings


def _steps(ctx: Context, model: "Model") -> "Explanation | None":
    if not ctx.params["explain"]:
        return None
    if model.findings.method == "validated":
        ctx.obj.note(Message("cli.no_steps"))
        return None
    return model.explain()


def _report_steps(out: Path | None, model: "Model") -> "Explanation | None":
    """A report always has the steps and their tree, as it folds them away."""
    wanted = out and ending(out) == ".html" and model.findings.method != "validated"
    return model.explain() if wanted else None


def _write(
    ctx: Context,
    outputs: Outputs,
    out: Path | None,
    findings: "Findings",
    steps: "Steps" = None,
    limit: int = _REPORT_LIMIT,
) -> None:
    from reducta.views.export import export_pieces

    if out:
        shown = None if ctx.params["all"] else limit
        outputs.write(out, export_pieces(findings, ending(out), ctx.obj.lang, steps, shown))


def _show(ctx: Context, findings: "Findings", steps: "Steps" = None) -> None:
    from reducta.views.export import json_pieces, story
    from reducta.views.stories.parts import LIMIT

    if ctx.params["json"]:
        # Whoever sends the JSON elsewhere must still hear of these.
        for message in (*getattr(findings, "cautions", ()), *findings.notes):
            ctx.obj.note(message)
        ctx.obj.write(json_pieces(findings, ctx.obj.lang, steps))
    else:
        ctx.obj.show(story(findings, steps, None if ctx.params["all"] else LIMIT))
