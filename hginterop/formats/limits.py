"""The sizes past which a file is refused."""

FILE_BYTES = 200 * 2**20
