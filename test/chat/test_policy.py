from textwrap import indent

from scene import Scene, design

ONE_WAY = "- a: [{workers: *, affinity: [!b]}]\n- b: [{workers: *}]\n"
MUTUAL = "- a: [{workers: *, affinity: [!b]}]\n- b: [{workers: *, affinity: [!a]}]\n"
CLAIMS = """functions: [{name: f, tag: a}, {name: g, tag: b}]
properties:
  - {name: apart, never: {together: [a, b]}}
  - {name: single, never: {spread: a}}
"""


def with_policy(script: str) -> str:
    body = "workers: [wordpress]\ncapacity: 2\n" + CLAIMS + "script: |\n" + indent(script, "  ")
    return design("blog") + "policy:\n" + indent(body, "  ")


class Policy(Scene):
    async def test_a_pasted_script_is_verified_and_fixed(self) -> None:
        say = self.operator.say
        await say("policy", "a script, a line")
        scenario = "workers: [{name: w, capacity: 2}]\n" + CLAIMS
        await say(f"policy\n{ONE_WAY}---\n{scenario}", r'(?s)apart \(violated\).*by block b\[0\].*\n\+[^\n]*"!a"')
        await say(f"policy\n- a:\n---\n{scenario}", "script:1:3: .*has no blocks")

    async def test_a_policy_guards_a_deployment(self) -> None:
        say = self.operator.say
        await say("design\n" + with_policy(ONE_WAY), "(?s)does not hold.*apart is violated.*share a worker")
        await say("design\n" + with_policy(MUTUAL), "(?s)Policy: 2 of 2 properties hold.*Go ahead")
        await say("yes", "blog")
        await self.operator.expect("is ready")
        await say("Policy blog", "(?s)2 of 2 properties hold.*platform enforces")
        await say("policy blog\n" + ONE_WAY, r"apart \(violated\)")
        await say("scale blog wordpress 2", "single is violated")
