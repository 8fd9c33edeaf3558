// Searches by substring, so that 배열 finds 배열은. SEARCH_INDEX has one entry for each section.
(() => {
  const query = (new URLSearchParams(location.search).get("q") ?? "").normalize("NFC").trim();
  document.querySelector("[name=q]").value = query;
  if (!query) return;

  const entries = SEARCH_INDEX.map((entry) => ({ ...entry, all: `${entry.title} ${entry.text} ${entry.output}` }));
  const remembering = (compute, known = new Map()) => (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
  // Korean compounds are written with and without spaces. A Latin word counts from its beginning.
  const patternOf = (word) => {
    const literal = word.replace(/[^\w가-힣]/g, "\\$&");
    if (/^\w/.test(word)) return `(?<![a-z])${literal}${word.length < 3 ? "(?![a-z])" : ""}`;
    return word.length > 2 ? literal.replace(/\\ /g, "").replace(/[가-힣](?=[가-힣])/g, "$& ?") : literal;
  };
  const finder = (words) => new RegExp(words.map(patternOf).join("|"), "gi");
  const count = (text, pattern) => text.match(pattern)?.length ?? 0;
  const having = remembering((word) => entries.filter((entry) => count(entry.all, finder([word]))).length);
  const rarity = (sections) => Math.log(1 + (entries.length - sections + 0.5) / (sections + 0.5));

  // A traceback quotes innocent code, so only its last message is read. That may quote another.
  const line = query.replace(/\s+/g, " ");
  const named = [...line.matchAll(/(?<!error was: )\b\w*(Error|Exception): /g)].at(-1);
  const message = line.slice(named?.index ?? 0).slice(0, 4000);
  const opening = message.split(/The error occurred|See https|For simplicity/)[0].slice(0, 400);
  const phrases = (text) => {
    const words = text.toLowerCase().match(/[a-z_]{2,}/g) ?? [];
    return new Set(words.slice(2).map((word, n) => `${words[n]} ${words[n + 1]} ${word}`));
  };

  // A pasted message finds its cause, and then the sections that print one like it.
  const byMessage = () => {
    const wanted = [...phrases(opening)];
    const printed = entries.map((entry) => phrases(named || wanted.length > 2 ? entry.output : ""));
    const weights = wanted.map((phrase) => rarity(Math.max(1, printed.filter((each) => each.has(phrase)).length)));
    const total = (kept) => weights.reduce((sum, weight, n) => sum + weight * kept(wanted[n]), 0);
    return entries.map((entry, n) => {
      const share = total((phrase) => printed[n].has(phrase)) / (total(() => true) || 1);
      if (entry.error && new RegExp(entry.error).test(message)) return 2 + share;
      // The error index has spoken by its patterns, and a likeness must not overrule it.
      return share > 0.5 && !entry.error ? share : 0;
    });
  };

  const terms = searchWords(opening, entries, having);
  const finders = terms.map((term) => finder(term.spellings));
  // BM25, in which a heading counts more, and so does a word that some heading has.
  const byWords = () => {
    const counts = entries.map((entry) => finders.map((pattern) => count(entry.all, pattern)));
    const sections = terms.map((_, t) => counts.filter((each) => each[t]).length);
    // A section repeats the word that it is about, and says "how" or "why" once.
    const isRepeated = (t) => counts.some((each) => each[t] > 3);
    const weights = sections.map((n, t) => rarity(Math.max(n, 4)) * (terms[t].isTopic ? 1 : 0.6) * (isRepeated(t) ? 1 : 0.5));
    const sum = (part) => weights.reduce((total, weight, t) => total + weight * part(t), 0);
    const usual = entries.reduce((total, entry) => total + entry.all.length, 0) / entries.length;
    const scores = entries.map((entry, n) => {
      // An error that shares only some of its words with a section is not that section's.
      if (named && counts[n].includes(0)) return 0;
      const damping = 0.6 + (0.6 * entry.all.length) / usual;
      const inHeadings = (t) => 0.5 * !!count(entry.title, finders[t]) + 0.25 * !!count(entry.page, finders[t]);
      // A section that teaches a word comes before an exercise that uses it.
      // An error's bare name asks for its entry in the index, however often a chapter prints it.
      const kind = entry.href.includes("-exercises") ? 0.7 : entry.error && /^\w+Error$/.test(query) ? 2 : 1;
      return kind * sum((t) => counts[n][t] && counts[n][t] / (counts[n][t] + damping) + inHeadings(t));
    });
    const floor = terms.length > 1 ? 0.4 * Math.max(...scores) : 0;
    return scores.map((score) => (score >= floor ? score : 0));
  };

  const asMessage = byMessage();
  const scores = asMessage.some(Boolean) ? asMessage : byWords();
  const found = entries.map((entry, n) => [scores[n], entry]).filter(([points]) => points > 0);
  found.sort(([a], [b]) => b - a);

  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  const marked = scores === asMessage ? [] : terms.toSorted((a, b) => b.isTopic - a.isTopic).map((term) => finder(term.spellings));
  for (const [, entry] of found.slice(0, 50)) {
    const hit = marked.map((pattern) => [...entry.text.matchAll(pattern)][0]).find(Boolean);
    const [at, word] = [hit?.index ?? 0, hit?.[0] ?? ""];
    const excerpt = element("p", (at > 60 ? "… " : "") + entry.text.slice(Math.max(0, at - 60), at));
    excerpt.append(element("mark", word), `${entry.text.substr(at + word.length, 120)} …`);
    const item = document.createElement("li");
    item.append(Object.assign(element("a", entry.title), { href: entry.href }), element("small", entry.page), excerpt);
    document.querySelector(".jc-results").append(item);
  }
  const status = document.querySelector("[role=status]");
  status.textContent = found.length ? status.dataset.found.replace("{count}", found.length) : status.dataset[named ? "unknown" : "nothing"];
})();
