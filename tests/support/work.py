"""Messages of a coding agent at work, as the readers give them."""

from itertools import count

REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected."

_ids = count()


def user(text):
    return [{"role": "user", "content": text}]


def agent(text):
    return [{"role": "assistant", "content": text}]


def tool(name, output="ok", failed=False, **arguments):
    key = f"call-{next(_ids)}"
    result = {"type": "tool_result", "tool_use_id": key, "content": output, "is_error": failed}
    return [
        {"role": "assistant", "content": [{"type": "tool_use", "id": key, "name": name, "input": arguments}]},
        {"role": "user", "content": [result]},
    ]


def run(command, output="ok", failed=False, remark=""):
    return tool("Bash", output, failed, command=command, description=remark)


def edit(path, **result):
    return tool("Edit", file_path=f"/srv/shop/{path}", old_string="a", new_string="b", **result)


def capture(api, conversation, at, *steps, space="s"):
    messages = [{**message, "at": at, "id": f"m{next(_ids)}"} for step in steps for message in step]
    api.capture(*messages, conversation=conversation, space=space)


def episodes(api, space="s"):
    api.flush(space)
    return api.get(f"episodes?space={space}")["items"]
