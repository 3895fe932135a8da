import { bridge } from "@/state/bridge";
import { useSettings, useUpdateSettings } from "@/state/queries";
import { Button } from "@/ui/Button";
import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import { Section, SettingRow } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import type { Settings } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { askPermission, sendTest, showInside, useOutlets } from "./presence";

export function NotificationSettings() {
  const saved = useSettings().data?.notifications;
  const update = useUpdateSettings();
  const inside = useOutlets((outlets) => outlets.inside);
  if (!saved) return null;
  // All four are written together, so a second click must build on a first that is still on its way.
  const wanted = (update.isPending && update.variables.notifications) || saved;
  const setting = (name: keyof Settings["notifications"]) => ({
    checked: wanted[name],
    onChange: (checked: boolean) => update.mutate({ notifications: { ...wanted, [name]: checked } }),
  });
  return (
    <Section title="Notifications">
      <div className="divide-y card">
        <SettingRow name="Tell me when an agent" detail="Unless I am looking at it. It works with the window closed.">
          <div className="flex flex-wrap gap-x-6 gap-y-2">
            <LabelledCheckbox label="Needs me" {...setting("needsYou")} />
            <LabelledCheckbox label="Fails" {...setting("failed")} />
            <LabelledCheckbox label="Finishes" {...setting("done")} />
          </div>
        </SettingRow>
        <div className="space-y-2.5 px-3.5 py-3">
          <LabelledCheckbox
            label="Show them inside this window while I use it"
            detail="In place of the system’s own."
            checked={inside}
            onChange={showInside}
          />
          <LabelledCheckbox
            label="Bring the window forward when an agent finishes"
            detail="The desktop window, if it is open and you are in another program."
            {...setting("raiseWhenDone")}
          />
        </div>
        {!bridge() && <BrowserRow />}
        <TestRow />
      </div>
      <Problem error={update.error} />
    </Section>
  );
}

const permissions = {
  default: "It needs your permission to show them while this tab is open.",
  granted: "It shows them while this tab is open.",
  denied: "It has blocked them. Allow notifications in its settings for this site.",
  none: "It cannot show notifications.",
};

function BrowserRow() {
  const permission = useOutlets((outlets) => outlets.permission);
  const allow = (
    <Button small onClick={() => void askPermission()}>
      Allow notifications
    </Button>
  );
  return (
    <SettingRow
      name="This browser"
      detail={permissions[permission ?? "none"]}
      control={permission === "default" && allow}
    />
  );
}

function TestRow() {
  const { mutate, data, error } = useMutation({ mutationFn: sendTest });
  const sent = `Sent to ${data === "browser" ? "the browser" : "the desktop"}. If nothing appeared, check Do Not Disturb.`;
  return (
    <SettingRow
      name="Test"
      detail={<span role="status">{data ? sent : "See what one looks like, or why none can be shown."}</span>}
      control={
        <Button small onClick={() => mutate()}>
          Send a test
        </Button>
      }
    >
      <Problem error={error} />
    </SettingRow>
  );
}
