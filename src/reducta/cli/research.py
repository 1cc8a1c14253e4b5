"""The commands for formal contexts and decision tables."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option

from reducta.cli import options as o
from reducta.cli.outputs import Outputs, ending
from reducta.cli.running import working
from reducta.errors import LimitError, ReductaError
from reducta.messages import Message

if TYPE_CHECKING:
    from reducta.fca.context import Context as FormalContext
    from reducta.views.reducts import Reducts

_LISTS = (".json", ".csv", ".xlsx")
_PICTURES = (".svg", ".dot")
_PRINTED = 1_000_000  # the default --limit of `concepts --all`, whose table is held in memory
_REDUCTS = 1_000_000  # the default --limit of `reducts --all`


def concepts(
    ctx: Context,
    file: o.File,
    count: Annotated[bool, Option("--count")] = False,
    min_support: o.MinSupport = 0,
    extents: Annotated[bool, Option("--extents")] = False,
    scheduler: o.Scheduler = None,
    limit: o.Limit = None,
    out: o.Out = None,
    json: o.Json = False,
    all: o.All = False,
    scale: o.Scale = None,
    threshold: o.Threshold = None,
    id: o.Id = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    lang: o.Lang = None,
) -> None:
    from reducta.fca.concepts import LIST_LIMIT
    from reducta.views.listings import concept_listing, concepts_head
    from reducta.views.records import dumps
    from reducta.views.stories.contexts import concepts_story
    from reducta.views.stories.parts import LIMIT

    screen, outputs = ctx.obj, Outputs(ctx.obj, [file])
    outputs.claim(out, (*_LISTS, *_PICTURES))
    context = _context(ctx)
    # Counting is quick, so a list that would be too long is refused before any of it is written.
    most = _PRINTED if all and not (count or json) else LIST_LIMIT if out or not count else None
    with working(scheduler):
        total = context.count_concepts(min_support, most if limit is None else limit)
    if out and ending(out) in _PICTURES:
        lattice = context.lattice(min_support, limit)
        text = lattice.diagram().svg(screen.lang) if ending(out) == ".svg" else lattice.to_dot()
        outputs.write(out, [text.encode()])
    elif out:
        listing = concept_listing(context, total, min_support, extents)
        outputs.write(out, listing.pieces(ending(out), screen.lang))

    if count:
        screen.write([dumps(concepts_head(context, total, min_support) if json else total), "\n"])
    elif json:
        screen.write(concept_listing(context, total, min_support, extents).json())
    else:
        shown = context.largest_concepts(total if all else min(total, LIMIT))
        screen.show(concepts_story(shown, total, min_support, extents))


def implications(
    ctx: Context,
    file: o.File,
    min_support: o.MinSupport = 0,
    min_confidence: Annotated[float | None, Option(metavar="SHARE")] = None,
    limit: o.Limit = None,
    out: o.Out = None,
    json: o.Json = False,
    all: o.All = False,
    scale: o.Scale = None,
    threshold: o.Threshold = None,
    id: o.Id = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    lang: o.Lang = None,
) -> None:
    from reducta.views.listings import implication_listing
    from reducta.views.stories.contexts import implications_story
    from reducta.views.stories.parts import LIMIT

    screen, outputs = ctx.obj, Outputs(ctx.obj, [file])
    outputs.claim(out, _LISTS)
    context = _context(ctx)
    if min_confidence is None:
        found = context.implications(min_support=min_support, limit=limit)
    else:
        found = context.association_rules(min_support, min_confidence, limit=limit)
    if out:
        outputs.write(out, implication_listing(found).pieces(ending(out), screen.lang))
    if json:
        screen.write(implication_listing(found).json())
    else:
        screen.show(implications_story(found, min_confidence is None, None if all else LIMIT))


def reducts(
    ctx: Context,
    file: o.File,
    decision: Annotated[str | None, Option(metavar="COL")] = None,
    keep: Literal["lattice", "indiscernibility"] | None = None,
    all: o.All = False,
    shortest: Annotated[bool, Option("--shortest")] = False,
    epsilon: Annotated[float | None, Option(metavar="SHARE")] = None,
    missing: Literal["value", "any"] | None = None,
    ignore: o.Ignore = None,
    limit: Annotated[int, Option(metavar="N", min=0)] = _REDUCTS,
    time_limit: Annotated[float, Option(metavar="SECONDS", min=0)] = 60,
    json: o.Json = False,
    scale: o.Scale = None,
    threshold: o.Threshold = None,
    id: o.Id = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    lang: o.Lang = None,
) -> None:
    from reducta.views.reducts import reducts_json, reducts_story

    _refuse_together(ctx, "decision", "keep")
    _refuse_together(ctx, "all", "shortest", "epsilon")
    if decision is None and keep != "indiscernibility":
        _refuse_here(ctx, Message("cli.tables_only"), "missing", "epsilon", "ignore")
        found = _of_context(_context(ctx), limit if all else None, shortest)
    else:
        _refuse_here(ctx, Message("cli.contexts_only"), "scale", "threshold")
        found = _of_table(ctx)
    if json:
        ctx.obj.write(reducts_json(found))
    else:
        ctx.obj.show(reducts_story(found))


def convert(
    ctx: Context,
    file: o.File,
    out: Annotated[Path, Argument(metavar="OUT", readable=False)],
    scale: o.Scale = None,
    threshold: o.Threshold = None,
    id: o.Id = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    lang: o.Lang = None,
) -> None:
    from reducta.files.contexts import context_bytes

    outputs = Outputs(ctx.obj, [file])
    outputs.claim(out, (".cxt", ".cex", ".dat", ".csv"))
    outputs.write(out, [context_bytes(_context(ctx), ending(out))])


def _given(ctx: Context, names: tuple[str, ...]) -> list[str]:
    return [f"--{name}" for name in names if o.is_given(ctx.params[name])]


def _refuse_together(ctx: Context, *names: str) -> None:
    if len(given := _given(ctx, names)) > 1:
        raise ReductaError(Message("cli.only_one", options=given))


def _refuse_here(ctx: Context, why: Message, *names: str) -> None:
    if given := _given(ctx, names):
        raise ReductaError(Message("story.because", what=given, why=why))


def _context(ctx: Context) -> "FormalContext":
    from reducta.files.contexts import read_context

    return read_context(ctx.params["file"], on_note=ctx.obj.note, **o.reading(ctx))


def _of_context(context: "FormalContext", limit: int | None, shortest: bool) -> "Reducts":
    """`limit` is None unless all reducts are wanted."""
    from reducta.views.reducts import Reducts
    from reducta.views.words import huge

    reduction = context.reduction()
    if limit is not None and reduction.count > limit:
        raise LimitError(Message("cli.too_many_reducts", ways=huge(reduction.count), limit=limit))
    return Reducts(
        "lattice",
        context.shape[0],
        tuple(context.attributes),
        reduction.core,
        reduction.reduct,
        interchangeable=reduction.interchangeable,
        unnecessary=reduction.unnecessary,
        determined_by=reduction.determined_by,
        proven=shortest or None,  # all of a lattice's reducts are equally long
        reduct_count=reduction.count,
        reducts=None if limit is None else reduction,
    )


def _of_table(ctx: Context) -> "Reducts":
    from reducta.files.tables import read_table
    from reducta.views.reducts import Reducts

    asked, decision = ctx.params, ctx.params["decision"]
    table = read_table(asked["file"], decision, on_note=ctx.obj.note, **o.reading(ctx))
    every = sorted(table.reducts(limit=asked["limit"]), key=len) if asked["all"] else None
    shortest = table.shortest_reduct(time_limit=asked["time_limit"]) if asked["shortest"] else None
    if shortest is not None:
        reduct = tuple(shortest)
    else:
        reduct = tuple(every[0] if every else table.reduct(epsilon=asked["epsilon"] or 0))
    return Reducts(
        "indiscernibility" if decision is None else "positive_region",
        len(table),
        tuple(table.attributes),
        tuple(table.core()),
        reduct,
        decision=None if decision is None else str(table.decision),
        dependency=None if decision is None else table.dependency(),
        epsilon=asked["epsilon"],
        proven=None if shortest is None else shortest.proven,
        reduct_count=None if every is None else len(every),
        reducts=every,
    )
