from tests.cli.surface import promises, recorded


def test_nothing_disappears_from_the_command_line():
    assert recorded() - set(promises()) == set()


def test_what_is_new_is_recorded():
    assert set(promises()) - recorded() == set(), "Run python -m tests.cli.surface"
