"""Breakpoints that GDB does not list and never stops at."""

from collections.abc import Callable

import gdb


class Trap(gdb.Breakpoint):
    def __init__(self, address: int, handler: Callable[[int], None]) -> None:
        super().__init__(f"*{address:#x}", internal=True)
        self.address = address
        self.handler = handler

    def stop(self) -> bool:
        self.handler(self.address)
        return False


class Traps:
    """At most one per address, so that the handler decides the order of what happens there.

    GDB cannot delete a breakpoint while it handles one, so a trap that is done is only disabled.
    """

    def __init__(self, handler: Callable[[int], None]) -> None:
        self.handler = handler
        self.made: dict[int, Trap] = {}
        self.enabled: set[int] = set()

    def enable(self, addresses: set[int] | frozenset[int]) -> None:
        for address in addresses - self.enabled:
            if address not in self.made:
                self.made[address] = Trap(address, self.handler)
            self.made[address].enabled = True
            self.enabled.add(address)

    def disable(self, addresses: set[int]) -> None:
        for address in addresses & self.enabled:
            self.made[address].enabled = False
            self.enabled.remove(address)

    def clear(self) -> None:
        self.enabled.clear()
        while self.made:
            self.made.popitem()[1].delete()
