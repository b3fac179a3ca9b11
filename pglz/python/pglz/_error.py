"""The exception for all input that can't be read."""


class Error(ValueError):
    """The input is damaged, incomplete, too large, or of an unknown kind.

    Attributes:
        status: A name for the cause, such as "zero_offset" or "missing_chunk".
        position: The input byte at which the cause lies or, for a fault of a chunk, its number.
        partial: What a read of a whole stream or value had decoded before it failed.
        shows_only_at_end: Whether the fault is that the sizes don't add up. The damage may then lie
            anywhere before the position, and so in `partial` too.
    """

    __module__ = "pglz"

    def __init__(self, message: str, status: str = "", position: int = 0, partial: bytes = b"",
                 shows_only_at_end: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.position = position
        self.partial = partial
        self.shows_only_at_end = shows_only_at_end
