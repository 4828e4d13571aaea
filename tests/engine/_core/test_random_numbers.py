from engine._core.random_numbers import subkey


def test_subkeys_are_the_published_splitmix64_sequence():
    assert [subkey(0, index) % 2**64 for index in range(2)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]
