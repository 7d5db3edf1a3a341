import pytest

from steepest.errors import SteepestError
from tables.samples import read

FRUIT = read(
    "id,picked,weight,sugar,grade,kind,ripe\n"
    "1,2024-05-01,1.5,NA,10,a,yes\n"
    "2,2024-05-02,2.5,0.2,2,b,no\n"
    "\n"
    "3,,?,0.3,10,c,Yes\n"
    "4,2024-05-04,4.5,0.4,2,,\n"
)


def test_rows_are_left_out_only_for_gaps_in_the_chosen_columns():
    chosen = FRUIT.select(["weight"], "grade", two_classes=False)
    assert (chosen.x.tolist(), chosen.y.tolist()) == ([[1.5], [2.5], [4.5]], [10, 2, 2])
    assert (chosen.dropped.tolist(), chosen.classes) == ([2], None)
    assert FRUIT.select(["id"], "grade", two_classes=False).dropped.tolist() == []
    assert [column.missing for column in FRUIT.columns] == [0, 1, 1, 1, 0, 1, 1]


def test_features_come_in_the_order_given_by_name_or_position():
    chosen = FRUIT.select([3, "weight"], 4, two_classes=False)
    assert (chosen.feature_names, chosen.target_name) == (["sugar", "weight"], "grade")
    assert chosen.x.tolist() == [[0.2, 2.5], [0.4, 4.5]]
    assert chosen.x.flags.c_contiguous


@pytest.mark.parametrize(
    ("target", "classes", "y"),
    [("ripe", ("no", "yes"), [1, 0, 1]), ("grade", ("2", "10"), [1, 0, 1, 0])],
)
def test_the_later_of_two_values_is_one(target, classes, y):
    chosen = FRUIT.select(["id"], target, two_classes=True)
    assert (chosen.classes, chosen.y.tolist()) == (classes, y)


def test_none_can_be_a_class():
    table = read("dose,pain\n1,Severe\n2,None\n3,NA\n")
    assert (table.columns[1].classes, table.columns[1].missing) == (("None", "Severe"), 1)


def test_defaults_take_the_last_suitable_target_and_leave_out_the_index():
    assert FRUIT.suggest() == (["weight", "sugar", "grade"], "ripe")
    assert FRUIT.select(None, None, two_classes=True).target_name == "ripe"
    linear = FRUIT.select(None, None, two_classes=False)
    assert (linear.feature_names, linear.target_name) == (["weight", "sugar"], "grade")
    assert FRUIT.select(["grade"], None, two_classes=False).target_name == "sugar"


def test_a_count_is_a_feature_when_it_is_named_or_there_is_no_other():
    assert read("day,rain,sales\n1,5,7\n2,3,9\n3,4,8\n").suggest() == (["day", "rain"], "sales")
    assert read("id,sales\n1,7\n2,9\n3,8\n").suggest() == (["id"], "sales")


@pytest.mark.parametrize(
    ("features", "target", "two_classes", "loc", "message"),
    [
        (["weight", "size"], "grade", False, ("features", 1), "no column 'size'.*'weight'"),
        ([7], "grade", False, ("features", 0), "0 to 6"),
        (["weight"], -1, False, ("target",), "no column -1"),
        (["picked"], "grade", False, ("features", 0), "dates"),
        (["kind"], "grade", False, ("features", 0), "text"),
        (["weight", "grade"], "grade", False, ("features", 1), "is the target"),
        ([], "grade", False, ("features",), "at least one"),
        (["weight"], "ripe", False, ("target",), "logistic"),
        (["weight"], "kind", True, ("target",), "exactly two"),
    ],
)
def test_a_choice_that_cannot_be_fitted_says_where(features, target, two_classes, loc, message):
    with pytest.raises(SteepestError, match=message) as caught:
        FRUIT.select(features, target, two_classes=two_classes)
    assert caught.value.loc == loc


def test_a_choice_with_no_complete_row_names_the_emptiest_column():
    table = read("a,b,y\n1,,1\n2,,2\n,3,3\n")
    with pytest.raises(SteepestError, match="Leave out 'b'"):
        table.select(None, None, two_classes=False)
