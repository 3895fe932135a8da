import { useAgent } from "@/state/agents";
import {
  canChangeHost,
  findHost,
  hostIcon,
  hostName,
  iconOfName,
  isCarried,
  isUnreachable,
  localHost,
} from "@/state/hostFacts";
import { openHostCheck } from "@/state/hosts";
import { openMove, useHostList } from "@/state/moving";
import { Banner } from "@/ui/Banner";
import { Button } from "@/ui/Button";
import { formatWhen } from "@/ui/format";
import { ProblemDetails } from "@/ui/Problem";
import type { Agent, ErrorBody } from "@sdk";
import { Cloud, TriangleAlert } from "lucide-react";
import { callOff, lastAsked, lastDestination, moveToHost, openTakeOver } from "./actions";
import { isMendedOnHost } from "./wording";

/** An agent on its way to another host, one that did not get there, and one whose host is out of reach or whose pod is waking. */
export function MoveBanners({ agent }: { agent: Agent }) {
  const { moving, moveError, subagent } = agent;
  if (moving) return <UnderWay agent={agent} moving={moving} />;
  if (isUnreachable(agent)) return <OutOfReach agent={agent} />;
  if (agent.remote?.pod && agent.remote.link === "connecting" && !agent.discarded) return <Reaching agent={agent} />;
  if (subagent?.bound) return <Bound agent={agent} to={subagent.host ?? ""} />;
  return moveError ? <Failed agent={agent} failure={moveError} /> : null;
}

function UnderWay({ agent, moving }: { agent: Agent; moving: NonNullable<Agent["moving"]> }) {
  const { to, activity, committed } = moving;
  return (
    <Banner
      calm
      label="Move"
      icon={iconOfName(to, useHostList())}
      title={`Moving to ${hostName(to)}`}
      actions={
        committed ? (
          isUnreachable(agent) &&
          isCarried(agent) && <Button onClick={() => openTakeOver(agent)}>Take over here…</Button>
        ) : (
          <Button onClick={() => callOff(agent)}>Call it off</Button>
        )
      }
    >
      <p role="status">{activity.replace(/\.?$/, ".")} Messages wait until it has arrived.</p>
    </Banner>
  );
}

function Reaching({ agent: { host } }: { agent: Agent }) {
  return (
    <Banner calm label="Host" icon={Cloud} title={`Connecting to its pod on ${host}`}>
      <p role="status">One that was asleep has to start first. Messages wait until it is up.</p>
    </Banner>
  );
}

function Bound({ agent, to }: { agent: Agent; to: string }) {
  return (
    <Banner calm label="Move" icon={iconOfName(to, useHostList())} title={`Waiting to go to ${hostName(to)}`}>
      <p>It starts once it is there, and does not run on {hostName(agent.host)} meanwhile.</p>
    </Banner>
  );
}

function Failed({ agent, failure }: { agent: Agent; failure: ErrorBody }) {
  const to = lastDestination.get(agent.id) ?? agent.subagent?.host;
  const asked = [lastAsked.get(agent.id)].find((move) => move?.to === to);
  const mayMove = canChangeHost(agent, useAgent(agent.parent ?? undefined));
  const again = () => void (asked ? moveToHost(agent, asked) : openMove(agent, to));
  const faulty = to === localHost ? agent.host : to;
  return (
    <Banner
      label="Move"
      icon={TriangleAlert}
      title={`It did not move, and is still on ${hostName(agent.host)}`}
      actions={
        <>
          <Button look="quiet" onClick={() => callOff(agent)}>
            Dismiss
          </Button>
          {faulty && isMendedOnHost(failure.code) && (
            <Button onClick={() => openHostCheck(faulty, agent.harness, mayMove ? again : undefined)}>
              Fix {faulty}…
            </Button>
          )}
          {mayMove && <Button onClick={again}>Try again{!asked && "…"}</Button>}
        </>
      }
    >
      <ProblemDetails problem={failure} />
    </Banner>
  );
}

function OutOfReach({ agent }: { agent: Agent }) {
  const { host, remote } = agent;
  const known = findHost(host, useHostList());
  return (
    <Banner
      label="Host"
      icon={hostIcon(known, true)}
      title={`${host} cannot be reached`}
      actions={
        <>
          {known && <Button onClick={() => openHostCheck(host, agent.harness)}>Test {host}…</Button>}
          {isCarried(agent) && <Button onClick={() => openTakeOver(agent)}>Take over here…</Button>}
        </>
      }
    >
      <p>
        This is what was last heard{remote?.heardAt && `, ${formatWhen(remote.heardAt)}`}. Messages wait until it is
        back.
      </p>
      {remote?.error && (
        <div className="text-small text-faint">
          <ProblemDetails problem={{ ...remote.error, output: undefined }} />
        </div>
      )}
    </Banner>
  );
}
