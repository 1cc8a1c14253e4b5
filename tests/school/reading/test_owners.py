"""A joined file without the column of courses, where courses share students."""

import polars as pl
import pytest
from terms import term

import reducta
from reducta.files.source import Upload

BOOK, LOG = term(1, size=160)
ART, LAW = BOOK[:100], BOOK[40:]
BOTH = pl.concat([ART.with_columns(Course=pl.lit("Art")), LAW.with_columns(Course=pl.lit("Law"))])


def with_signs(source, log, name="log.csv"):
    models = reducta.learn_by(source, "Course", join=[Upload(name, log.write_csv().encode())])
    assert not models.errors
    return [it for it in models if any(c.kind == "sign" for c in models[it].stages.columns)]


@pytest.mark.parametrize("source", [BOTH, BOTH.lazy()])
def test_one_courses_log_is_kept_from_another(source):
    assert with_signs(source, LOG.join(ART, "Student ID", "semi")) == ["Art"]


def test_a_log_of_everyone_goes_to_each_course_unless_it_is_named_after_one():
    assert with_signs(BOTH, LOG) == ["Art", "Law"]
    assert with_signs(BOTH, LOG, "logs_LAW_1005.csv") == ["Law"]
