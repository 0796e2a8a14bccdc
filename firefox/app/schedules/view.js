import { View } from "../lib/view.js";

export class SchedulesView extends View {}

customElements.define("penny-schedules", SchedulesView);
