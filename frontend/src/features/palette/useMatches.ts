import { api } from "@/state/connection";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";

/** How long typing must pause before the daemon is asked. */
const pauseMs = 80;

/** What the whole history holds of a text. The last answer stays until the next has come. */
export function useMatches(typed: string, limit: number) {
  const text = typed.trim();
  const { data, error, isPlaceholderData, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: ["history-search", text, limit],
    queryFn: async ({ pageParam, signal }) => {
      signal.throwIfAborted(); // reading the signal is what makes the query cancellable
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
      signal.throwIfAborted();
      return api().search({ text, limit, before: pageParam }, signal);
    },
    initialPageParam: "",
    getNextPageParam: (page) => page.next,
    enabled: text !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const matches = text && data ? data.pages.flatMap((page) => page.matches) : [];
  const loading = text !== "" && !error && (!data || isPlaceholderData);
  const more = text && hasNextPage ? () => void fetchNextPage({ cancelRefetch: false }) : undefined;
  return { matches, loading, error, more };
}
