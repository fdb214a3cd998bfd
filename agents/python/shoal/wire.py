"""The message classes of wire.proto and guest.proto, built from the bundled descriptor set."""

import os
from typing import Any, TypeAlias

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

PROTOCOL_VERSION = 1

# The fields of these types come from the .proto files, which a type checker cannot read.
Briefing: TypeAlias = Any
Observation: TypeAlias = Any
Command: TypeAlias = Any

with open(os.path.join(os.path.dirname(__file__), "wire.bin"), "rb") as _file:
    _schemas = descriptor_pb2.FileDescriptorSet.FromString(_file.read()).file
_pool = descriptor_pool.DescriptorPool()
for _schema in _schemas:
    _pool.Add(_schema)


def get_message_class(name: str) -> Any:
    """Returns the class of the message `name`, such as "Command"."""
    return message_factory.GetMessageClass(_pool.FindMessageTypeByName(f"shoal.{name}"))


def get_enum_value(enum: str, name: str) -> int:
    """Returns the number of `name` in `enum`, such as "BODY_KIND_TARGET" in "BodyKind"."""
    return int(_pool.FindEnumTypeByName(f"shoal.{enum}").values_by_name[name].number)
