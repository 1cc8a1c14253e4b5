"""The library's calls, warm, at two sizes ten times apart: `python benchmarks/calls.py [TABLE]...`.

The tables are school, contexts and tables. Each line runs once, and may use the lines above it.
The calls that have a peer are timed against it in the other scripts.
"""

import time
from pathlib import Path

import inputs
import polars as pl
from harness import run_named, show_growth

import reducta
import reducta.sklearn

SCHOOL = """
model = learn("past.csv")
model.findings, model.validation
learn("past.csv", method="dla").explain()
learn("past.csv", method="wzy").explain()
learn(["older.csv", "past.csv"]).findings
logged = learn("past.csv", join="past-log.csv")
logged.findings
model.save("model.json")
load("model.json")
model.predict("now.csv")
logged.predict("now.csv", join=["log.csv"])
both = model.update("older.csv")
both.remove(1)
both.undo()
amend("model.json", lambda it: it.update("older.csv"))
models = learn_by("courses.csv", "Course")
models.save("models")
models.predict("courses.csv")
found = caseload("transcript.csv", by="Course")
found.to_frame(), found.grid()
watch("now.csv", join="register.csv")
watch("now.csv", join="log.csv", course="art.reducta")
# fill_weeks(Path("art.reducta")); course = KeptCourse("art.reducta")
watch("now.csv", join="log.csv", course="art.reducta", as_of="2026-06-28")
model.predict("now.csv", course="art.reducta", as_of="2026-07-05")
course.forecast()
course.note("S2026000007", "dismissed")
course.history("S2026000007")
course.review("final.csv", by="Section")
course.add_term("final.csv")
course.to_bytes()
course.forget_list("2026-06-28")
course.forget_student("S2026000007")
course.delete()
groups = group("seen.csv", team_size=4)
groups.students, groups.lattice, groups.reduced_lattice
group("seen.csv", join="final.csv", outcome="Final")
"""
CONTEXTS = """
context = read_context("context.csv")
write_context(context, "context.cxt")
read_context("context.cxt")
write_context(context, "context.cex")
read_context("context.cex")
Context.scale(pl.read_csv("table.csv"), "ordinal")
context.transpose()
context.complement()
context.select(objects=context.objects[::2])
context.restrict(context.attributes[:8])
context.apposition(Context(context.to_numpy(), context.objects))
context.subposition(Context(context.to_numpy(), attributes=context.attributes))
context.clarify()
context.reduce()
context.arrows()
context.closure(["a", "b"]), context.intent(context.extent(["a", "b"]))
context.counterexamples("a", "b")
context.to_latex()
context.factors()
context.largest_concepts(100)
sum(1 for _ in context.iter_concepts(min_support=len(context.objects) // 1000))
context.concepts(min_support=len(context.objects) // 1000).extents()
context.association_rules(min_support=len(context.objects) // 1000, min_confidence=0.6)
basis = context.implications()
basis.entails(["a", "e"], "q"), basis.to_latex()
context.restrict(list("abcdefghqrst")).explore(lambda premise, conclusion: None)
lattice = context.lattice()
lattice.stability_bounds
lattice.iceberg(10).to_dot()
lattice.iceberg(10).to_networkx()
lattice.restrict(context.attributes[:8])
lattice.meet(lattice.attribute_concept("a"), lattice.object_concept("g7"))
diagram = lattice.diagram()
diagram.svg(), diagram.tikz()
"""
TABLES = """
table = read_table("table.csv", decision="grade")
# frame = pl.read_csv("table.csv"); X, y = frame.drop("grade"), frame["grade"]
table.cuts()
coarse = table.discretize()
coarse.indiscernibility_classes()
coarse.lower_approximation(0), coarse.boundary(0, precision=0.9)
coarse.positive_region(), coarse.significance()
coarse.discriminant_index(0)
table.core(), table.reduct(epsilon=0.05)
table.shortest_reduct()
rules = coarse.rules()
rules.predict_proba(X), rules.fired(X)
RuleSet.from_json(rules.to_json())
table.rules("pruned")
ordered = table.dominance(epsilon=0.05)
ordered.dependency()
ordered.reduct()
ordered.rules()
ordered.predict(X)
table.fuzzy().dependency()
table.fuzzy().reduct()
sklearn.Discretizer().fit_transform(X, y)
sklearn.ReductSelector().fit_transform(X, y)
sklearn.RuleClassifier().fit(X, y).predict(X)
sklearn.DominanceClassifier().fit(X, y).predict(X)
sklearn.FuzzyRoughClassifier().fit(X, y).predict(X)
"""


def timed(write, lines):
    """A line after "#" prepares the next ones, and is not shown."""

    def measure(size):
        write(size)
        names = {name: getattr(reducta, name) for name in [*reducta.__all__, "sklearn"]}
        names |= {"pl": pl, "Path": Path, "fill_weeks": inputs.fill_weeks}
        found = {}
        for line in lines.strip().splitlines():
            code, start = compile(line.removeprefix("# "), line, "exec"), time.perf_counter()
            exec(code, names)
            if not line.startswith("#"):
                found[f"`{line}`"] = [time.perf_counter() - start]
        return found

    return measure


def table(title, unit, size, write, lines):
    return lambda: show_growth(title, unit, (size, 10 * size), timed(write, lines))


if __name__ == "__main__":
    run_named(
        school=table("Courses and groups", "students", 2_000, inputs.write_school, SCHOOL),
        contexts=table("Contexts", "objects", 10_000, inputs.write_research, CONTEXTS),
        tables=table("Decision tables", "rows", 2_000, inputs.write_research, TABLES),
    )
