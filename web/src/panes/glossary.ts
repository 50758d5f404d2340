/** The trade's words in a report's sentences, each with what it means and why it helps. The first match counts. */
const GLOSSARY: readonly (readonly [RegExp, string])[] = [
  [/register tile/, "A small block of results stays in the processor's registers until it is finished."],
  [/work-items/, "Each iteration gets a thread of its own on the device."],
  [/local memory/, "A group of the device's threads loads a block once, into fast memory that it shares."],
  [/diamond/, "Blocks shaped so that many can start at once, each on its own core."],
  [/wavefront/, "Blocks on one diagonal don't need each other, so they run at the same time."],
  [/\btiled\b/, "The work is cut into blocks whose data fit in the cache."],
  [/\bpacked\b/, "The data are first copied into the order in which the loop reads them."],
  [/marked as independent/, "The C compiler may give it vectors, but not each one does."],
  [/vector loop/, "One instruction does several iterations."],
  [/on threads/, "Its iterations are shared among the cores."],
  [/distributed/, "It is split into several loops, so that each gets its own best form."],
  [/\bfused\b/, "Loops are merged, so that data are used while they are still in the cache."],
  [/rescheduled/, "The iterations run in a new order that gives the same result."],
  [/\bskewed\b/, "The inner loop is shifted a little further in each outer iteration."],
  [/\bjammed\b|computed together/, "Several iterations run side by side, and share what they load."],
  [/\bpaired\b/, "One instruction multiplies two pairs of numbers and adds both products."],
  [/loop order|interchanged/, "The loops are nested in another order, outermost first."],
];

export function meaningOf(sentence: string): string | undefined {
  return GLOSSARY.find(([term]) => term.test(sentence))?.[1];
}
