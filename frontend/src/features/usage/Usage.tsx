import { useSettings, useUsage } from "@/state/queries";
import { href } from "@/state/route";
import { boundedParts, describeUnpriced, spentOf } from "@/ui/budget";
import { BudgetMeters } from "@/ui/BudgetMeters";
import { Loading } from "@/ui/Empty";
import { Page, Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { Segments } from "@/ui/Segments";
import { hasUnpriced } from "@/ui/usage";
import type { Usage as Spent } from "@sdk";
import { useState } from "react";
import { DayTable } from "./DayTable";
import { figures } from "./figures";

const periods = ["7", "30", "90"].map((value) => ({ value, label: `${value} days` }));

/** What was spent today, and on each day by each agent. */
export function Usage() {
  const [period, setPeriod] = useState("30");
  const { data: days, error, isPending } = useUsage(Number(period));
  const today = days?.[0];
  return (
    <Page title="Usage">
      <Problem error={error} />
      {isPending && <Loading label="Loading the usage" />}
      {today && (
        <>
          <Today usage={today.usage} />
          <Section
            title="By day and agent"
            action={<Segments label="Period" value={period} segments={periods} onChange={setPeriod} />}
          >
            <DayTable days={days} />
            <p className="text-small text-faint">
              Costs are those that harnesses report.
              {days.some(({ usage }) => usage.costUsd !== undefined && hasUnpriced(usage)) &&
                " One with a plus leaves out work whose cost is unknown."}
            </p>
          </Section>
        </>
      )}
    </Page>
  );
}

function Today({ usage }: { usage: Spent }) {
  const settings = useSettings().data;
  const bounded = settings && boundedParts(settings.dailyBudget).length > 0;
  const link = (
    <a href={href({ screen: "settings", tab: "limits" })} className="link text-small text-soft">
      {bounded ? "Change the daily budget" : "Set a daily budget"}
    </a>
  );
  return (
    <Section title="Today" action={link}>
      <div className="divide-y card">
        <dl className="grid grid-cols-4 divide-x">
          {figures.map(({ name, of }) => (
            <div key={name} className="px-3.5 py-3">
              <dt className="text-small text-soft">{name}</dt>
              <dd className="truncate text-title font-medium tracking-tight">{of(usage)}</dd>
            </div>
          ))}
        </dl>
        {bounded && (
          <div role="group" aria-label="Daily budget" className="space-y-1.5 px-3.5 py-3">
            <BudgetMeters budget={settings.dailyBudget} spent={spentOf(usage, settings.unpriced)} />
            {Boolean(settings.dailyBudget.usd) && hasUnpriced(usage) && (
              <p className="text-small text-faint">{describeUnpriced(settings.unpriced, undefined)}</p>
            )}
          </div>
        )}
      </div>
    </Section>
  );
}
