from scene import Scene, design


class Protection(Scene):
    async def test_a_protected_deployment_is_not_removed(self) -> None:
        say, expect = self.operator.say, self.operator.expect
        kept = design("kept", "wordpress: {volume: 5GiB}")
        await say("design\n" + kept + "protect: true", "(?s)5 GiB, not encrypted.*Go ahead")
        await say("yes")
        await expect("is ready")
        await say("down kept", "kept is protected.*out of its design")
        await say("yes", "did not understand|is protected")
        await say("status kept", "kept.* is ready")
        self.home.run("down", "kept", "--yes", status=3)
