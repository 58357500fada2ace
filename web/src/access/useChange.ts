import { useMutation } from "@tanstack/react-query";
import { refresh } from "../api/client";

/** Runs one change at a time. A change of rights can alter anything on the page, so all is then read again. */
export function useChange() {
  const { mutate, isPending, error } = useMutation({
    mutationFn: (work: () => Promise<unknown>) => work(),
    onSettled: () => refresh(),
  });
  return {
    isPending,
    error,
    make: (work: () => Promise<unknown>, onSuccess?: () => void) => {
      if (!isPending) mutate(work, { onSuccess });
    },
  };
}
