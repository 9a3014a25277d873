from scripts.docs import FOLDER, pages

current = pages()
for old in {*FOLDER.rglob("*.*")} - current.keys():
    old.unlink()
for path, text in current.items():
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
print(f"Wrote {len(current)} files in docs/reference.")
