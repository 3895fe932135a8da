import { api } from "@/state/connection";
import { updateSettings, useSettings, useUpdateSettings } from "@/state/queries";
import { EditableRow } from "@/ui/EditableRow";
import { joinWords, splitWords } from "@/ui/fieldText";
import { Section, SettingRow } from "@/ui/Page";
import { Picker, type Choice } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import { useQuery } from "@tanstack/react-query";

export function IdeSettings() {
  const settings = useSettings().data;
  const update = useUpdateSettings();
  const { data, error } = useQuery({ queryKey: ["ides"], queryFn: () => api().ides(), refetchOnMount: "always" });
  if (!settings) return null;
  const { ide, ideCommand } = settings;
  const found = data?.ides.filter(({ program }) => program) ?? [];
  const offered = data?.ides.filter(({ name, program }) => program !== undefined || name === ide) ?? [];
  const choices: Choice<string>[] = [
    {
      value: "auto",
      label: "Automatic",
      detail: found[0] ? `The first that is found: ${found[0].label}` : "None was found",
    },
    ...offered.map(({ name, label, program }) => ({ value: name, label, detail: program ?? "Not found" })),
    ...(ideCommand.length > 0 ? [{ value: "command", label: "Your command", detail: joinWords(ideCommand) }] : []),
  ];
  const saveCommand = (text: string) => {
    const words = splitWords(text);
    return updateSettings({ ideCommand: words, ide: words.length > 0 ? "command" : ide === "command" ? "auto" : ide });
  };
  return (
    <Section title="IDE">
      <div className="divide-y card">
        <SettingRow
          name="Open in IDE uses"
          detail="Spinney looks for VS Code, Cursor, Zed and the JetBrains IDEs."
          control={
            <Picker
              outlined
              name="IDE"
              value={ide}
              text={choices.find(({ value }) => value === ide)?.label ?? ide}
              choices={choices}
              onChange={(ide) => update.mutate({ ide })}
            />
          }
        />
        <EditableRow
          name="IDE command"
          detail="For any other editor. No shell reads it."
          summary={joinWords(ideCommand) || "None"}
          label="Program and arguments, such as: subl {folder} {file}:{line}"
          text={joinWords(ideCommand)}
          save={saveCommand}
        />
      </div>
      <Problem error={update.error ?? error} />
    </Section>
  );
}
