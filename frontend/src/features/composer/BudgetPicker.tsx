import { boundedParts, describeBudget, describeUnpriced, type Unpriced } from "@/ui/budget";
import { BudgetForm } from "@/ui/BudgetForm";
import type { Budget, Capabilities } from "@sdk";
import { Gauge } from "lucide-react";
import { useState } from "react";
import { PickerPanel } from "./PickerPanel";

interface BudgetPickerProps {
  value: Budget;
  onChange: (budget: Budget) => void;
  unpriced: Unpriced;
  capabilities: Capabilities | undefined;
}

export function BudgetPicker({ value, onChange, unpriced, capabilities }: BudgetPickerProps) {
  const [open, setOpen] = useState(false);
  const [first, ...more] = boundedParts(value);
  const text = first ? describeBudget(value, [first]) + (more.length > 0 ? ` +${more.length}` : "") : "No budget";
  return (
    <PickerPanel name="Budget" align="end" icon={Gauge} text={text} open={open} onOpenChange={setOpen}>
      <div className="p-3">
        <BudgetForm
          name="The new agent's budget"
          budget={value}
          note={`It pauses at the first limit that it reaches. ${describeUnpriced(unpriced, capabilities) ?? ""}`}
          submitLabel="Done"
          onChange={onChange}
          onSubmit={() => setOpen(false)}
        />
      </div>
    </PickerPanel>
  );
}
