"""Expected values are the calendar's, by datetime."""

import random
from datetime import date, timedelta

import pandas as pd
import pytest

from synthbn.files.cohort.column import Column
from synthbn.files.cohort.dates import read_dates
from synthbn.files.table.reader import table_from_frame
from synthbn.model.problems import InputError, Log


def read(texts, order=None):
    days = read_dates(Column(table_from_frame(pd.DataFrame({"d": texts}), "c"), "d"), order, log := Log())
    log.stop_on_errors()
    return [date.fromordinal(int(day)) for day in days]


@pytest.mark.parametrize(
    "style",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%Y-%m-%dT08:30:00Z",
        "%d/%m/%Y",
        "%m/%d/%Y 1:05 PM",
        "%d.%m.%y",
        "%m/%d/%y",
        "%d-%m-%Y",
        "%d-%b-%y",
        "%d%b%Y",
        "%B %d, %Y",
        " %A, %d %B %Y ",
    ],
)
def test_random_dates_come_back_from_each_spelling(style):
    days = [date(1975, 1, 1) + timedelta(n) for n in random.Random(1).sample(range(18_000), 200)]
    assert read([day.strftime(style).upper() for day in days]) == days


def test_an_excel_serial_is_a_date():
    assert read(["43831", "43831.75", "1st Sept. 2020"]) == [date(2020, 1, 1)] * 2 + [date(2020, 9, 1)]


def test_the_order_can_be_given():
    assert read(["01/02/2020"], "dmy") + read(["01/02/2020"], "mdy") == [date(2020, 2, 1), date(2020, 1, 2)]


@pytest.mark.parametrize(
    ("texts", "order", "message"),
    [
        (["01/02/2020", "03/03/2020"], None, "dates='dmy'"),
        (["21-03-25", "19-04-02"], None, "is the year"),
        (["13/02/2020", "02/13/2020"], None, "in one order"),
        (["2019-02-07", "2091-02-07"], None, "in the future"),
        (["13/02/2020"], "mdy", "when read month first"),
        (["2020-01-02", "2020-05-03", "25/03/2020", "26/03/2020", "27/03/2020"], None, "swapped"),
        *[([it], None, "not a whole") for it in ("2020", "Mar 2020", "Mar-20", "31/02/2020", "9999-12-31", "#REF!")],
    ],
)
def test_a_doubtful_date_gets_a_message(texts, order, message):
    with pytest.raises(InputError, match=message):
        read(texts, order)
