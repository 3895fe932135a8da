import { Checkbox } from "./Checkbox";

interface LabelledCheckboxProps {
  label: string;
  detail?: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function LabelledCheckbox({ detail, ...box }: LabelledCheckboxProps) {
  return (
    <label className="flex w-fit cursor-pointer gap-[3px] select-none">
      <Checkbox {...box} className="-my-0.5 -ml-[5px]" />
      <span>
        {box.label}
        {detail && <span className="block text-small text-faint">{detail}</span>}
      </span>
    </label>
  );
}
