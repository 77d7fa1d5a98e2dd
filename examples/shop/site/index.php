<?php
function settings(string $name): array
{
    return json_decode(file_get_contents("/etc/shop/$name.json"), true, flags: JSON_THROW_ON_ERROR);
}

$title = htmlspecialchars(settings('shop')['title']);
$db = settings('database');
$products = (new mysqli($db['address'], $db['user'], $db['password'], $db['name']))
    ->query('SELECT name, cents, stock FROM products ORDER BY name');
?>
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title><?= $title ?></title>
<h1><?= $title ?></h1>
<ul>
<?php foreach ($products as $p): ?>
  <li><?= htmlspecialchars($p['name']) ?>: €<?= number_format($p['cents'] / 100, 2) ?>, <?= $p['stock'] ?> in stock</li>
<?php endforeach ?>
</ul>
</html>
