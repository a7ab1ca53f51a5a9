from tools.operator_list import PAGE, page


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == page(), "run `make docs`"


def test_it_lists_functions_methods_and_layers():
    text = PAGE.read_text(encoding="utf-8")
    for name in ("cat", "view", "Conv2d", "cross_entropy", "rearrange"):
        assert f"`{name}`" in text
