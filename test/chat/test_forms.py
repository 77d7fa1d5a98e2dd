from scene import Scene, design


class Forms(Scene):
    async def test_the_wizard_goes_forward_and_back_to_a_deployment(self) -> None:
        op, secret = self.operator, "a-private-field-789"
        wanted = {"deploy", "catalog", "deployments", "status", "change", "graph", "logs", "down", "design"}
        self.assertLessEqual(wanted, await op.nodes())
        first = await op.run("deploy", {"target": "simulated"})
        self.assertEqual(first.actions, ["next"])
        second = await op.submit(first, {"front": "wordpress"}, "next")
        self.assertIn("whole number", (await op.submit(second, {"replicas.wordpress": "lots"})).text)
        self.assertEqual((await op.submit(second, action="prev")).title, first.title)
        variables = await op.accept_until(await op.submit(first, {"front": "wordpress"}), "Variables")
        self.assertEqual(variables.types["wordpress.admin_password"], "text-private")
        review = await op.submit(variables, {"wordpress.title": "By form", "wordpress.admin_password": secret})
        self.assertIn("a month", review.text)
        again = await op.submit(review, action="prev")
        self.assertEqual(again.values["wordpress.title"], ["By form"])
        review = await op.submit(again)
        self.assertIn("nothing was started", (await op.submit(review)).text)
        self.assertEqual((await op.submit(review, {"confirm": "true"}, "complete")).status, "completed")
        self.assertEqual(await self.refusal(op.submit(review, {"confirm": "true"})), "bad-request")
        await op.expect("is ready")
        self.assertEqual(self.home.run("secret", "wordpress", "wordpress.admin_password").strip(), secret)
        change = await op.accept_until(await op.run("change", {"name": "wordpress"}), "Variables")
        self.assertIn("nothing to do", (await op.submit(change)).text)
        self.assertNotIn(secret, "".join(op.stanzas))

    async def test_a_script_deploys_looks_and_removes(self) -> None:
        op = self.operator
        refused = await op.submit(await op.run("design"), {"design": design("scripted", "wordpres: {}")})
        self.assertRegex(refused.text, r"lipari.yaml:5:3: .*wordpress")
        await op.submit(await op.submit(refused, {"design": design("scripted")}), {"confirm": "1"})
        await op.expect("is ready")
        status = await op.submit(await op.run("status"), {"name": "scripted"})
        self.assertEqual(status.values["state"], ["ready"])
        for node, text in {"catalog": "mariadb", "deployments": "scripted", "graph": ".svg", "logs": "done"}.items():
            self.assertIn(text, (await op.run(node, {"name": "scripted"})).text)
        cancelled = await op.submit(await op.run("down", {"name": "scripted"}), {"confirm": "1"}, "cancel")
        self.assertEqual(cancelled.status, "canceled")
        await op.submit(await op.run("down", {"name": "scripted"}), {"confirm": "1"})
        await op.expect("is removed")

    async def test_a_design_cannot_read_the_host(self) -> None:
        answer = await self.operator.run("design", {"design": design("x", "wordpress: {set: {title: {env: HOME}}}")})
        self.assertIn("cannot read its environment", answer.text)
        self.assertNotIn("confirm", answer.values)
