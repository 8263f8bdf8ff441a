from cart import total


def test_adds_prices() -> None:
    assert total([1, 2]) == 3
