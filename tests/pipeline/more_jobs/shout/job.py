from msgspec import Raw, Struct

from bytesaw.jobs.base import Scanner
from bytesaw.jobs.flat_files import FlatFileJob
from bytesaw.stored import Range, decode, encode

WIDTH = 4
NAME = "{source}_{number}"


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    mark: str = "!"


class ShoutScanner(Scanner):
    offset = 0

    def __init__(self, size, checkpoint):
        self.size = size
        self.offset = decode(checkpoint, int) if checkpoint else 0

    def step(self):
        start, self.offset = self.offset, min(self.offset + WIDTH, self.size)
        self.done = self.offset == self.size
        return [Range(start, self.offset, Raw(encode(start // WIDTH + 1)))]

    def checkpoint(self):
        return Raw(encode(self.offset))


class ShoutJob(FlatFileJob[Options]):
    options = Options

    def configure(self, route, settings, read):
        return route.convert(Options)

    def name_template(self, options):
        return NAME

    def scanner(self, context, checkpoint):
        return ShoutScanner(context.source.size, checkpoint)

    def process(self, context, range_, output):
        content = context.source.read(range_.start, range_.end).upper() + context.options.mark.encode()
        output.write(context.name(NAME, number=decode(range_.detail, int)), [content], records=1)
        output.findings.count(read=1, pieces=1)


JOB = ShoutJob()
