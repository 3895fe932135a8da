import { api } from "@/state/connection";
import { operationsKey } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Empty, Loading } from "@/ui/Empty";
import { Page, Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { useInfiniteQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { OperationRow } from "./OperationRow";
import { byDay } from "./wording";

export function Activity() {
  const { data, error, isPending, hasNextPage, isFetchingNextPage, fetchNextPage, refetch } = useInfiniteQuery({
    queryKey: operationsKey,
    queryFn: ({ pageParam }) => api().operations({ before: pageParam || undefined, limit: 50 }),
    initialPageParam: "",
    getNextPageParam: (page) => page.next,
  });
  const operations = data?.pages.flatMap((page) => page.operations);
  return (
    <Page title="Activity and undo">
      {isPending && <Loading label="Loading operations" />}
      <Problem error={error} onRetry={() => void refetch()} />
      {operations?.length === 0 && (
        <Empty icon={History} title="No operations yet">
          Each time Spinney changes your files, as when you apply an agent’s work, it is listed here and can be undone.
        </Empty>
      )}
      {operations && operations.length > 0 && (
        <div className="space-y-5">
          <p className="text-soft">
            Every change that Spinney made to your files and branches, newest first. An undo can be undone too.
          </p>
          {byDay(operations, new Date()).map(([day, members]) => (
            <Section key={day} title={day}>
              <ol aria-label="Operations" className="divide-y card">
                {members.map((operation) => (
                  <OperationRow key={operation.id} operation={operation} />
                ))}
              </ol>
            </Section>
          ))}
          {hasNextPage && (
            <Button busy={isFetchingNextPage} onClick={() => void fetchNextPage()}>
              Show older
            </Button>
          )}
        </div>
      )}
    </Page>
  );
}
