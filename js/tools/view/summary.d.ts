/** What the command tells the page, besides the rows and their texts. */
export interface Summary {
  title: string;
  /** The --chain, --from and --to options as typed, or ''. */
  filter: string;
  events: number;
  /** The Unix time that rows count from. */
  startedMs: number;
  /** What is missing, and why. */
  notices: string[];
}
