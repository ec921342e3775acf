// One bot's page: its statistics, faults and worst losses.
"use strict";

function botPanels(bot) {
  const panel = (title, content, kind = "") =>
    el("section", { class: `panel ${kind}` }, el("h2", {}, title), content);
  const facts = (pairs) =>
    el(
      "dl",
      {},
      pairs.map(([label, value]) => [el("dt", {}, label), el("dd", {}, value)]),
    );
  const matchLink = (match, decision) =>
    el(
      "a",
      { href: `#/matches/${match}${query({ decision })}` },
      `Match ${match}`,
      decision && `, decision ${decision}`,
    );
  const causes = bot.faults_by_reason.map((cause) => [
    `${cause.kind}: ${cause.reason}`,
    whole(cause.count),
  ]);
  const firsts = bot.first_faults.map((fault) =>
    el("p", {}, matchLink(fault.match, fault.decision), el("br"), el("small", {}, fault.reason)),
  );
  const losses = bot.worst_losses.map((loss) => [matchLink(loss.match), loss.how]);
  return [
    Object.entries(bot.habits).map(([topic, values]) =>
      panel(topic, facts(Object.entries(values))),
    ),
    panel("Worst losses", losses.length ? facts(losses) : "None."),
    panel("Faults", causes.length ? [facts(causes), firsts] : "None."),
  ];
}

function showBot(main, name) {
  const about = el("p");
  const panels = el("div", { class: "panels" });
  const listed = el("a", { href: `#/matches${query({ bot: name })}` }, "Its matches");
  put(main, el("div", { class: "titles" }, el("h1", {}, name), about, listed), panels);
  let read = -1;
  return async (run) => {
    const standing = run.bots.find((bot) => bot.name === name);
    if (!standing) return put(about, "No bot of this name is in the run.");
    if (read >= run.matches) return;
    const bot = await fetchJson(`api/bot${query({ name })}`);
    read = bot.read;
    put(
      about,
      run.rated && standing.matches > 0 && `Elo ${signed(standing.rating)}. `,
      standing.retired && `Retired: ${standing.retired_for} `,
      read < run.matches &&
        `These figures cover the first ${whole(read)} of ${whole(run.matches)} matches.`,
    );
    put(
      panels,
      bot.habits ? botPanels(bot) : el("p", {}, "No match of its own has been read yet."),
    );
  };
}
